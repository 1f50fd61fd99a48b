-- add_child: a running item adds children to its batch, at its own place. Equal ids are one item.
-- args: token, children (id, fields), as_tasks (the item is going to wait for them).
-- returns: their ids, or null when the lease is gone.
-- include: base, backup_lock, subtasks

if is_locked_for_backup() then return busy_error() end
local lease = get_hash("ql:lease:" .. args.token)
if not lease.batch then return "null" end
local owner = args.as_tasks and lease.item or item_field(lease.batch, lease.item, "owner")
local ids = {}
for i, child in ipairs(args.children) do
  ids[i] = create_child(lease.batch, child.id, lease.item, owner, child.fields)
end
return cjson.encode(ids)
