-- advance_provider_batch: reserved -> creating -> created, or any of these -> closing.
-- args: batch, label, from (the state that the caller saw), to, set (fields of its record).
-- returns: whether it is now in the state `to`. A stopped batch creates no provider batch.
-- include: base, backup_lock, provider_batches, stops

if is_locked_for_backup() then return busy_error() end
write_even_when_full()
local record = load_provider_batch(args.batch, args.label)
if not record then return "false" end
if record.state ~= args.from then return cjson.encode(record.state == args.to) end
if args.to == "creating" and check_stop(args.batch) then return "false" end
for field, value in pairs(args.set) do record[field] = value end
record.state = args.to
store_provider_batch(args.batch, args.label, record)
return "true"
