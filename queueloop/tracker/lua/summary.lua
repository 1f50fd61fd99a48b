-- summary: reads a batch at one moment, in constant time.
-- args: batch.
-- returns: its fields, its counts by state, its number of outdated items and of open scans, and the time.
-- include: base, backup_lock, batch_summary

if is_locked_for_backup() then return busy_error() end
return cjson.encode(summary_of(args.batch))
