-- add_child: a running item adds others to its batch, in its own place. Equal ids are one item.
-- args: token, children (id and fields), as_tasks (the item is going to wait for them).
-- Returns their ids, or null when the lease is gone.
local lease = fields("ql:lease:" .. args.token)
if not lease.batch then return "null" end
local owner = args.as_tasks and lease.item or redis.call("HGET", item_key(lease.batch, lease.item), "owner")
local ids = {}
for i, child in ipairs(args.children) do ids[i] = adopt(lease.batch, child.id, lease.item, owner, child.fields) end
return cjson.encode(ids)
