-- record_agreement: the strong model's result for a sampled row agrees with the cheap one's.
-- args: token.
-- returns: null.
-- include: base, backup_lock, escalation

if is_locked_for_backup() then return busy_error() end
local batch, id = get_fields("ql:lease:" .. args.token, "batch", "item")
if batch and item_field(batch, id, "agrees") ~= "1" then
  redis.call("HSET", item_key(batch, id), "agrees", 1)
  increment(batch_key(batch), total_field(item_field(batch, id, "cheap_under"), "agreed"), 1)
end
return "null"
