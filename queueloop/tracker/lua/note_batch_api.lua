-- note_batch_api: stores what has been learnt about a batch's provider batches.
-- args: batch, notes (JSON).
-- returns: null.
-- include: base, backup_lock

if is_locked_for_backup() then return busy_error() end
if exists(batch_key(args.batch)) then redis.call("HSET", batch_key(args.batch), "batch_api", args.notes) end
return "null"
