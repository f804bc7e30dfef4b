-- Least squares by Gaussian elimination on sums of products.
-- A symmetric matrix is a list of rows, each starting at the diagonal.

-- A fit with too many controls for its rows has error bars that are too short. Where few edges are
-- random, the same few graphs recur and are fitted exactly, so each row counts for less.
create or replace macro affordable_controls(graphs, edge_count_variance) as
    floor(graphs / 5 * least(edge_count_variance / 25, 1));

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
