-- recheck_related: needs_review -> pending, for the items of the running item's job whose result has one of these
-- values in `field`. They are judged again, since its answers may settle their questions too.
-- args: token, field, values, limit (of items in review to look at, as the script blocks Redis meanwhile).
-- returns: how many were reopened, or null when the lease is gone.
-- include: base, backup_lock, subtasks

if is_locked_for_backup() then return busy_error() end
local lease = get_hash("ql:lease:" .. args.token)
if not lease.batch then return "null" end
local batch, job, wanted, count = lease.batch, item_field(lease.batch, lease.item, "job"), {}, 0
for _, value in ipairs(args.values) do wanted[value] = true end
for _, id in ipairs(redis.call("ZRANGE", batch_key(batch, "needs_review"), 0, args.limit - 1)) do
  local own_job, outcome = get_fields(item_key(batch, id), "job", "outcome")
  local result = outcome and cjson.decode(outcome).result
  if (own_job or false) == (job or false) and type(result) == "table" and wanted[result[args.field] or false] then
    reopen_item(batch, id, {recheck = outcome}, {"carried"})
    count = count + 1
  end
end
return cjson.encode(count)
