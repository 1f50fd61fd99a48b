-- split_item: a running item says which documents its file holds. It stands for the first, and each other one is
-- a child that is listed in its `pieces`. Earlier pieces that are not named again are superseded.
-- args: token, set and unset (its own fields), pieces (id, fields, and notes for its journal).
-- returns: whether the lease is still held.
-- include: base, backup_lock, journal, subtasks

if is_locked_for_backup() then return busy_error() end
local lease = get_hash("ql:lease:" .. args.token)
if not lease.batch then return "false" end
local batch, id = lease.batch, lease.item
local key, owner = item_key(batch, id), item_field(batch, id, "owner")

local earlier, ids, is_named = get_json(batch, id, "pieces"), {}, {}
for i, piece in ipairs(args.pieces) do
  ids[i] = create_child(batch, piece.id, id, owner, piece.fields)
  is_named[ids[i]] = true
  add_to_journal(batch, ids[i], false, piece.notes)
end
for _, piece in ipairs(earlier) do
  if not is_named[piece] then
    supersede_item(batch, piece)
    remove_child(batch, id, "added", piece)
  end
end
if #ids > 0 then redis.call("HSET", key, "pieces", cjson.encode(ids)) else redis.call("HDEL", key, "pieces") end
move_pieces(batch, id)
for _, field in ipairs(args.unset) do redis.call("HDEL", key, field) end
for field, value in pairs(args.set) do redis.call("HSET", key, field, value) end
return "true"
