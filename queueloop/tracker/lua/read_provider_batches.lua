-- read_provider_batches: reads a batch's provider batches, and what waits for the next.
-- args: batch, standing (the caller may end a stop that is due to be probed, since no item is there to do it).
-- returns: records (by label, each with its waiting `items` and `accepted`), queued (items), quiet (seconds
--          since the last joined), busy (more may join at any moment), scanning, stopped, and the batch's `notes`.
-- include: base, backup_lock, provider_batches, states, stops

if is_locked_for_backup() then return busy_error() end
local batch, records = args.batch, {}
for label, stored in pairs(get_hash(batch_key(batch, "provider_batches"))) do
  local record = cjson.decode(stored)
  record.items = redis.call("ZCARD", parked_key(batch, "sent:" .. label))
  record.accepted = redis.call("HGET", batch_key(batch), accepted_field(record)) == record.revision
  records[label] = record
end
local probe_at, notes = get_fields(batch_key(batch), "probe_at", "batch_api")
if args.standing and probe_at and now >= tonumber(probe_at) then resume_batch(batch) end
return cjson.encode({
  records = records,
  queued = redis.call("ZCARD", parked_key(batch, "batch_api")),
  quiet = math.abs(now - (redis.call("ZSCORE", batch_key(batch, "parked"), "batch_api") or now)),
  busy = set_size(batch, "pending") + set_size(batch, "suspect") + set_size(batch, "running") > 0,
  scanning = exists(batch_key(batch, "scans")),
  stopped = check_stop(batch) ~= false,
  notes = notes or "{}",
})
