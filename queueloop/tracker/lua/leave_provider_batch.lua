-- leave_provider_batch: sent:P -> pending, for up to 1,000 items whose requests an edit has made obsolete.
-- args: batch, label.
-- returns: how many. Call it until that is 0.
-- include: base, backup_lock, states

if is_locked_for_backup() then return busy_error() end
return cjson.encode(#wake_group(args.batch, "sent:" .. args.label, 1000))
