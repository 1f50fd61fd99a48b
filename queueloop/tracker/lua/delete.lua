-- delete: removes up to 1,000 items of a batch, and the batch after the last. Its spend stays in the month's sum.
-- args: batch.
-- returns: whether the batch is gone. Call it until it is.
-- include: base, backup_lock, history, item_events, item_removal, leases, money, provider_batches, states

if is_locked_for_backup() then return busy_error() end
write_even_when_full()
local batch = args.batch
-- A provider batch that could not be settled may be billed in full.
for label, stored in pairs(get_hash(batch_key(batch, "provider_batches"))) do
  local record = cjson.decode(stored)
  release_lines(batch, label, record.billed or record.state == "creating" or record.state == "created")
  redis.call("HSET", batch_key(batch), "deleting", 1)
  return "false"
end
release_revoked("batch", batch)
local sets = {"running", "pending", "suspect", "waiting", "completed", "failed", "needs_review", "superseded"}
for _, set in ipairs(sets) do
  local ids = redis.call("ZRANGE", batch_key(batch, set), 0, 999)
  for _, id in ipairs(ids) do
    local token = item_field(batch, id, "lease")
    if token then release_lease(token) end
    release_holdings(batch, id)
    local group = item_field(batch, id, "parked")
    if group then leave_group(batch, id, group) end
    if set == "failed" then index_failure(batch, id, item_field(batch, id, "cause")) end
    redis.call("DEL", item_key(batch, id), journal_key(batch, id), batch_key(batch, "awaited:" .. id))
    redis.call("ZREM", batch_key(batch, set), id)
    redis.call("ZREM", batch_key(batch, "order"), id)
  end
  if #ids > 0 then
    -- If the deletion is interrupted, this keeps the rest from being run or exported as if it were the whole batch.
    redis.call("HSET", batch_key(batch), "deleting", 1)
    return "false"
  end
end
local entries = redis.call("SPOP", batch_key(batch, "memory"), 1000)
for _, entry in ipairs(entries) do
  if redis.call("HINCRBY", "ql:memory_users", entry, -1) <= 0 then drop_memory_entry(entry) end
end
if #entries > 0 then return "false" end
for _, part in ipairs({"origins", "fingerprints", "scans", "texts", "specs", "replies", "records", "asking"}) do
  redis.call("DEL", batch_key(batch, part))
end
redis.call("UNLINK", batch_key(batch, "ids"), batch_key(batch, "threshold"), batch_key(batch, "threshold:rows"))
for _, width in ipairs(HISTORY_WIDTHS) do redis.call("DEL", history_key(batch, width)) end
redis.call("UNLINK", batch_key(batch, "events"), batch_key(batch, "tombstones"), batch_key(batch, "dropped"))
redis.call("SREM", "ql:unswept", batch)
redis.call("SREM", "ql:notifying", batch)
redis.call("HDEL", "ql:listeners", batch, item_listener(batch))
redis.call("DEL", batch_key(batch), period_key(batch))
redis.call("SREM", "ql:batches", batch)
redis.call("SREM", "ql:active", batch)
return "true"
