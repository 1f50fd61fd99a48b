-- write_journal: writes to an item's journal.
-- args: batch, item, token, facts, notes (see journal.lua).
-- returns: held (whether the lease still is), and earlier (the facts that were already written).
-- include: base, backup_lock, journal

if is_locked_for_backup() then return busy_error() end
write_even_when_full()
local held = exists("ql:lease:" .. args.token)
return cjson.encode({held = held, earlier = add_to_journal(args.batch, args.item, held, args.facts, args.notes)})
