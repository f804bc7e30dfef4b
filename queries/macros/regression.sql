-- Least squares by Gaussian elimination on sums of products.
-- A symmetric matrix is a list of rows, each starting at the diagonal.

-- A fit's error bar is too short unless what the controls leave unexplained recurs in the sample.
-- v is the variance of the edge count, and κ = 2v/n the mean degree of what is random.
create or replace macro affordable_controls(graphs, v, n) as
    greatest(0, floor(least(
        -- Where few edges are random, the same few graphs recur, so each row counts for less.
        graphs / 5 * least(v / 25, 1),
        2 * v,
        -- With κ < 1 a graph is a forest, and c controls fit its trees of up to c edges exactly.
        -- The sample has about graphs·v·κ^c of the next size, and needs ten.
        if(v > 0 and 2 * v < n, ln(graphs * v / 10) / ln(n / (2 * v)), null),
        -- Past ten controls, little is left but the cycles. There are about κ³/6 triangles a graph.
        10 + graphs * (2 * v / n) ^ 3 / 12
    )));

-- NULL counts as 0.
create or replace macro matrix_sum(matrices) as
    list_transform(
        matrices[1],
        lambda r, i: list_transform(
            r, lambda x, j: ifnull(list_sum(list_transform(matrices, lambda m: m[i][j])), 0)
        )
    );

-- A square matrix of (1, some controls, energy, slope), with room made for `size` variables.
create or replace macro place_among(i, few, size) as
    case when i > size - 2 then i - size + few when i <= few - 2 then i end;

create or replace macro spread_out(square, size) as
    list_transform(range(1, size + 1), lambda i: list_transform(
        range(i, size + 1),
        lambda j: square[place_among(i, len(square), size)][place_among(j, len(square), size)]
    ));

create or replace macro eliminate_first(m) as
    list_transform(
        m[2:],
        lambda r, i: list_transform(r, lambda x, j: x - m[1][i + 1] * m[1][i + j] / m[1][1])
    );

-- Regress the last variables on the first ones, taken in order until `most` are in. `squares` has
-- each regressor's sum of squares. One that is constant, or follows from those before it, has lost
-- nearly all of that by its turn and is passed over. Gives {m: what is left, used: how many}.
create or replace macro eliminate(m, squares, most) as
    list_reduce(
        squares,
        lambda fit, square: if(
            fit.used < most and fit.m[1][1] > 1e-9 * square,
            {m: eliminate_first(fit.m), used: fit.used + 1},
            {m: fit.m[2:], used: fit.used}
        ),
        {m: m, used: 0}
    );

-- The sums of products of (1, controls, energy, slope), with a last column (1, 0, 0, ...) added.
-- Elimination then leaves the intercepts in that column.
create or replace macro bordered(moments) as
    list_transform(moments, lambda r, i: r || [if(i = 1, 1, 0)]) || [[0]];

-- Σx² and Σx of the constant and of each control.
create or replace macro regressor_squares(moments) as list_transform(moments[:-3], lambda r: r[1]);
create or replace macro regressor_sums(moments) as moments[1][:-3];

-- What `eliminate` leaves of a bordered matrix, by name. `leverage` is the intercept's variance
-- over the residuals'.
create or replace macro named_fit(fit) as {
    controls: fit.used - 1,
    energy: -fit.m[1][3],
    slope: -fit.m[2][2],
    leverage: -fit.m[3][1],
    energy_residual_squares: greatest(fit.m[1][1], 0),
    slope_residual_squares: greatest(fit.m[2][1], 0),
    residual_products: fit.m[1][2]
};
