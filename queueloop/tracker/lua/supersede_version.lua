-- supersede_version: an ended item gives way to a later version of its document. Its pieces stay, since each is a
-- document of its own.
-- args: batch, item, ended (as the caller saw it).
-- returns: whether it was superseded.
-- include: base, backup_lock, subtasks

if is_locked_for_backup() then return busy_error() end
local set, ended = get_fields(item_key(args.batch, args.item), "set", "ended")
if set == "superseded" or ended ~= args.ended then return "false" end
supersede_item(args.batch, args.item, true)
return "true"
