-- reserve_for_synthesis: sets a sum aside for a running item's synthesis, until the item ends.
-- args: token, sum (cost, tokens, byte and reply_bytes, as in synthesis_budget.lua).
-- returns: null.
-- include: base, backup_lock, synthesis_budget

if is_locked_for_backup() then return busy_error() end
local lease = get_hash("ql:lease:" .. args.token)
if not lease.batch then return "null" end
local sums = load_synthesis_sums(lease.batch)
args.sum.bytes = subtask_result_bytes(lease.batch, lease.item)
args.sum.refused = sums[lease.item] and sums[lease.item].refused
sums[lease.item] = args.sum
store_synthesis_sums(lease.batch, sums)
return "null"
