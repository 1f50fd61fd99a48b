-- mark_files_removed: sets `detached` on items whose files are no longer at their paths. A table's rows are
-- skipped, because they stay bound to the table's name.
-- args: batch, ids, mark (the same for files that went together).
-- returns: null.
-- include: base, backup_lock

if is_locked_for_backup() then return busy_error() end
for _, id in ipairs(args.ids) do
  local set, row = get_fields(item_key(args.batch, id), "set", "row")
  if set and not row then redis.call("HSET", item_key(args.batch, id), "detached", args.mark) end
end
return "null"
