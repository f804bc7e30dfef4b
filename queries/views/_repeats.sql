-- One row a file that holds rows which another holds too, by their footers. Only copying makes one.
with streams as (
    select file_name, footer.key, unnest(footer.streams, max_depth := 2)
    from (
        select file_name, from_json(decode(value), '{"key": ["text"], "streams": [{
            "delta": "double", "measure": "text", "source": "text", "seed": "bigint",
            "ranges": [["bigint"]]
        }]}') as footer
        from parquet_kv_metadata(realizations_files())
        where key = 'spectral_detectability.rows'
    )
)

select file_name from (select *, unnest(ranges) as span from streams)
qualify span[1] < lag(span[2]) over (partition by key, delta, measure, source, seed order by span)
