-- What a curve's text says of a user's model.

create or replace macro is_own_model(curve) as regexp_matches(curve, ' code="\w+"$');

-- The parameter that the column `delta` holds.
create or replace macro curve_axis(curve) as
    ifnull(nullif(regexp_extract(curve, ' axis="(\w+)" code="\w+"$', 1), ''), 'delta');

-- Its value where there are no groups. Only delta has one that goes without saying.
create or replace macro curve_baseline(curve, stated) as
    ifnull(stated, if(curve_axis(curve) = 'delta', 0, null));
