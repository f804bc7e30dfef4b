-- One row a point and control set: the sums of products that a regression needs.
-- The variables are x00 = 1, the controls x01 to x24 (zero where a set is shorter), the energy and
-- the slope. Their names sort in that order, so each row of the matrix starts at its diagonal.
with variables as (
    select
        curve, model, n, k, gamma, delta, control_set,
        inside_share, kesten_stigum, edges, energy_bias, energy_slope, slope_bias,
        1::double as x00,
        ifnull(controls[1], 0) as x01, ifnull(controls[2], 0) as x02,
        ifnull(controls[3], 0) as x03, ifnull(controls[4], 0) as x04,
        ifnull(controls[5], 0) as x05, ifnull(controls[6], 0) as x06,
        ifnull(controls[7], 0) as x07, ifnull(controls[8], 0) as x08,
        ifnull(controls[9], 0) as x09, ifnull(controls[10], 0) as x10,
        ifnull(controls[11], 0) as x11, ifnull(controls[12], 0) as x12,
        ifnull(controls[13], 0) as x13, ifnull(controls[14], 0) as x14,
        ifnull(controls[15], 0) as x15, ifnull(controls[16], 0) as x16,
        ifnull(controls[17], 0) as x17, ifnull(controls[18], 0) as x18,
        ifnull(controls[19], 0) as x19, ifnull(controls[20], 0) as x20,
        ifnull(controls[21], 0) as x21, ifnull(controls[22], 0) as x22,
        ifnull(controls[23], 0) as x23, ifnull(controls[24], 0) as x24,
        energy as y1,
        ifnull(energy_slope, 0) as y2
    from realizations
    where energy is not null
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
        avg(ifnull(energy_bias, 0)) as energy_bias,
        avg(ifnull(slope_bias, 0)) as slope_bias,
        [unpack(sum(x00 * columns(lambda c: c >= 'x00')))] as row_x00,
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

select columns(lambda c: c not like 'row_%'), [unpack(columns('^row_'))] as moments from sums
