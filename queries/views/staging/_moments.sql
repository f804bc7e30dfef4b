-- One row a point and control set: the sums of products that a regression needs.
-- The variables are x00 = 1, the controls x01 to x24, the energy and the slope. Their names sort in
-- that order, so each row of the matrix starts at its diagonal. Those that a set lacks stay NULL
-- until the end: the union makes them constant, which DuckDB sums at almost no cost.
with graphs as not materialized (
    select
        curve, model, n, k, gamma, delta, control_set,
        inside_share, kesten_stigum, edges, energy_bias, energy_slope, slope_bias,
        1::double as x00,
        controls[1] as x01, controls[2] as x02, controls[3] as x03, controls[4] as x04,
        controls[5] as x05, controls[6] as x06, controls[7] as x07, controls[8] as x08,
        controls[9] as x09, controls[10] as x10, controls[11] as x11, controls[12] as x12,
        controls[13] as x13, controls[14] as x14, controls[15] as x15, controls[16] as x16,
        controls[17] as x17, controls[18] as x18, controls[19] as x19, controls[20] as x20,
        controls[21] as x21, controls[22] as x22, controls[23] as x23, controls[24] as x24,
        energy as y1,
        energy_slope as y2
    from realizations
    where energy is not null
),

variables as (
    from graphs where control_set != 'degree-v1'
    union all by name
    select columns(lambda c: c not between 'x13' and 'x24' and c != 'y2')
    from graphs where control_set = 'degree-v1'
    union all by name
    select columns(lambda c: c not between 'x01' and 'x24') from graphs where control_set is null
),

sums as (
    select
        curve, model, n, k, gamma, delta, control_set,
        any_value(inside_share) as inside_share,
        curve_threshold(model, k, any_value(kesten_stigum)) as threshold,
        count(*) as graphs,
        count(energy_slope) = count(*) as has_slope,
        avg(y1) as plain,
        var_pop(y1) as plain_spread,
        ifnull(var_samp(edges), 0) as edge_count_variance,
        ifnull(sum(energy_bias), 0) / count(*) as energy_bias,
        ifnull(sum(slope_bias), 0) / count(*) as slope_bias,
        [unpack(sum(columns(lambda c: c >= 'x00')))] as row_x00,
        [unpack(sum(x01 * columns(lambda c: c >= 'x01')))] as row_x01,
        [unpack(sum(x02 * columns(lambda c: c >= 'x02')))] as row_x02,
        [unpack(sum(x03 * columns(lambda c: c >= 'x03')))] as row_x03,
        [unpack(sum(x04 * columns(lambda c: c >= 'x04')))] as row_x04,
        [unpack(sum(x05 * columns(lambda c: c >= 'x05')))] as row_x05,
        [unpack(sum(x06 * columns(lambda c: c >= 'x06')))] as row_x06,
        [unpack(sum(x07 * columns(lambda c: c >= 'x07')))] as row_x07,
        [unpack(sum(x08 * columns(lambda c: c >= 'x08')))] as row_x08,
        [unpack(sum(x09 * columns(lambda c: c >= 'x09')))] as row_x09,
        [unpack(sum(x10 * columns(lambda c: c >= 'x10')))] as row_x10,
        [unpack(sum(x11 * columns(lambda c: c >= 'x11')))] as row_x11,
        [unpack(sum(x12 * columns(lambda c: c >= 'x12')))] as row_x12,
        [unpack(sum(x13 * columns(lambda c: c >= 'x13')))] as row_x13,
        [unpack(sum(x14 * columns(lambda c: c >= 'x14')))] as row_x14,
        [unpack(sum(x15 * columns(lambda c: c >= 'x15')))] as row_x15,
        [unpack(sum(x16 * columns(lambda c: c >= 'x16')))] as row_x16,
        [unpack(sum(x17 * columns(lambda c: c >= 'x17')))] as row_x17,
        [unpack(sum(x18 * columns(lambda c: c >= 'x18')))] as row_x18,
        [unpack(sum(x19 * columns(lambda c: c >= 'x19')))] as row_x19,
        [unpack(sum(x20 * columns(lambda c: c >= 'x20')))] as row_x20,
        [unpack(sum(x21 * columns(lambda c: c >= 'x21')))] as row_x21,
        [unpack(sum(x22 * columns(lambda c: c >= 'x22')))] as row_x22,
        [unpack(sum(x23 * columns(lambda c: c >= 'x23')))] as row_x23,
        [unpack(sum(x24 * columns(lambda c: c >= 'x24')))] as row_x24,
        [unpack(sum(y1 * columns(lambda c: c >= 'y1')))] as row_y1,
        [unpack(sum(y2 * columns(lambda c: c >= 'y2')))] as row_y2
    from variables
    group by curve, model, n, k, gamma, delta, control_set
)

select
    columns(lambda c: c not like 'row_%'),
    list_transform(
        [unpack(columns('^row_'))], lambda r: list_transform(r, lambda x: ifnull(x, 0))
    ) as moments
from sums
