-- resume: lifts a batch's stop, and starts its time and failure ceilings afresh.
-- args: batch.
-- returns: null.
-- include: base, backup_lock, stops

if is_locked_for_backup() then return busy_error() end
resume_batch(args.batch)
return "null"
