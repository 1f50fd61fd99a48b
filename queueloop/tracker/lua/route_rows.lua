-- route_rows: rows of the group go to the strong model, or keep their results. Those that have left it are skipped.
-- args: batch, seed (of the group), ids, route (sample, threshold or kept).
-- returns: null.
-- include: base, backup_lock, escalation

if is_locked_for_backup() then return busy_error() end
local seed, fingerprint = get_fields(batch_key(args.batch, "threshold"), "seed", "fingerprint")
if seed ~= args.seed or fingerprint ~= redis.call("HGET", batch_key(args.batch), "fingerprint") then return "null" end
for _, id in ipairs(args.ids) do
  if item_field(args.batch, id, "parked") == JOINED then route_row(args.batch, id, args.route) end
end
return "null"
