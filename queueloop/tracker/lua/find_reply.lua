-- find_reply: looks for a journaled reply to an equal request, so that it is not paid for again.
-- args: batch, item, request (its digest), shares (whether the reply of another live item will do).
-- returns: the reply, or null.
-- include: base, backup_lock

if is_locked_for_backup() then return busy_error() end
local pointer = redis.call("HGET", batch_key(args.batch, "replies"), args.request)
-- An item of a stopped batch must go on to `reserve`, which stops it.
if not pointer or redis.call("HEXISTS", batch_key(args.batch), "stop") == 1 then return "null" end
local id, name, attempt = string.match(pointer, "^(%S+) (reply:(%d+)%.%d+)$")
local set, was, before = get_fields(item_key(args.batch, id), "set", "was", "attempts_before")
local usable
if id == args.item then
  -- Only from before it was reopened: two critics that are asked the same must give two opinions.
  usable = tonumber(attempt) <= (tonumber(before) or 0)
elseif set == "superseded" then
  usable = was ~= "failed"
else
  usable = args.shares and set ~= "failed"
end
return usable and redis.call("HGET", journal_key(args.batch, id), name) or "null"
