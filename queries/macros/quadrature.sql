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

-- The slope is singular at ±i times the threshold, and at the delta where k_aa = 0. A polynomial
-- follows it only over gaps well short of the distance to those.
create or replace macro longest_gap(critical, bipartite, delta) as
    0.6 * least(sqrt(ifnull(critical, 0) ^ 2 + delta * delta), delta - bipartite);

create or replace macro resolves(critical, bipartite, nodes) as
    list_bool_and(list_transform(
        nodes[2:],
        lambda x, i: x - nodes[i] <= least(
            longest_gap(critical, bipartite, x), longest_gap(critical, bipartite, nodes[i])
        )
    ));
