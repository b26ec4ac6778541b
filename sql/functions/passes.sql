-- Whether a value passes the entries for its key in a list such as `['source=web', 'source=api']`.
-- function of: entries, wanted_key, found
select
    not coalesce(list_bool_or([starts_with(entry, wanted_key || '=') for entry in entries::varchar[]]), false)
    or list_contains(entries::varchar[], wanted_key || '=' || found)
