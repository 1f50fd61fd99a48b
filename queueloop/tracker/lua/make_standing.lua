-- make_standing: makes a batch a standing one, without adding an item.
-- args: batch, positions (for each origin).
-- returns: null.
-- include: base, backup_lock, standing

if is_locked_for_backup() then return busy_error() end
if exists(batch_key(args.batch)) then
  make_standing(args.batch, (redis.call("HLEN", batch_key(args.batch, "origins")) + 1) * args.positions)
end
return "null"
