-- Integration over an uneven grid, by the polynomial through a few neighbouring points.

-- The `size` grid points nearest the step that starts at grid[position].
create or replace macro stencil(grid, position, size) as
    grid[greatest(least(position - (size - 1) // 2, len(grid) - size + 1), 1):][:size];

create or replace macro lagrange(nodes, node, x) as
    list_product(list_transform(nodes, lambda other: if(other = node, 1, (x - other) / (node - other))));

-- The weight of `node` in the integral from a to b. Three-point Gauss is exact up to six nodes.
create or replace macro node_weight(nodes, node, a, b) as
    if(
        node in nodes,
        (b - a) / 18 * (
            5 * lagrange(nodes, node, (a + b) / 2 - sqrt(0.15) * (b - a))
            + 8 * lagrange(nodes, node, (a + b) / 2)
            + 5 * lagrange(nodes, node, (a + b) / 2 + sqrt(0.15) * (b - a))
        ),
        0
    );

-- The slope is singular at delta = ±2i√k and at k_aa = 0. A polynomial follows it only over gaps
-- well short of the distance to those.
create or replace macro longest_gap(k, delta) as
    0.6 * least(sqrt(4 * k + delta * delta), 2 * k + delta);

create or replace macro resolves(k, nodes) as
    list_bool_and(list_transform(
        nodes[2:],
        lambda x, i: x - nodes[i] <= least(longest_gap(k, x), longest_gap(k, nodes[i]))
    ));
