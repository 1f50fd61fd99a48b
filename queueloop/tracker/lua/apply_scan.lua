-- apply_scan: applies part of a producer's scan of the sources.
-- args: batch, scan (its name; absent for one that need not keep the batch open), finished,
--       gone (ids to supersede), overwritten (ids that stay, though another file has taken their file's name),
--       bookmarks (origin's number -> how far its source has been read),
--       items (id, place, fields to set, and rework: "redo" if the item's input has changed, or "recheck" if
--       only what the job's code sees has). A known id moves to its new place.
-- returns: "ok", or "deleted" if the batch is gone.
-- include: base, backup_lock, events, leases, states, subtasks

if is_locked_for_backup() then return busy_error() end
local batch, scans = args.batch, batch_key(args.batch, "scans")
if not exists(batch_key(batch)) then return '"deleted"' end
if args.scan then redis.call("HSET", scans, args.scan, now) end

-- How many scans have finished. An item notes it when it comes and when it goes, which tells a row's versions from
-- rows that stood in the table together.
local scan_number = get_number(batch_key(batch), "finished_scans")

local function rework(id, how)
  local key = item_key(batch, id)
  local set, outcome, cause, parked = get_fields(key, "set", "outcome", "cause", "parked")
  local is_abandoned = cause == "dismissed" or cause == "cancelled"
  -- A reply that a provider batch is to bring still serves if only the checks see the change.
  if set == "running" or parked and (how == "redo" or not string.find(parked, "^sent:")) then
    revoke_lease(batch, id)
    make_ready(batch, id)
  end
  if not ENDED[set] or is_abandoned then
    -- Its journal, or a reply that is on its way, answers the old input, so a new attempt begins.
    local steps, lost = get_fields(key, "steps", "lost")
    local has_asked = set == "running" or steps or lost or exists(journal_key(batch, id))
    if how == "redo" and has_asked then
      increment(key, "attempts", 1)
      increment(key, "attempts_before", 1)
    end
  elseif how == "redo" then
    reopen_item(batch, id, {}, {"carried", "reviewed", "rests_on", "pinned", "planned_under"})
  elseif how == "recheck" and set ~= "failed" then
    reopen_item(batch, id, {recheck = outcome}, {"carried"})
  end
end

for _, id in ipairs(args.gone) do
  supersede_item(batch, id)
  if exists(item_key(batch, id)) then redis.call("HSET", item_key(batch, id), "left_in_scan", scan_number) end
end
for _, id in ipairs(args.overwritten) do
  local key = item_key(batch, id)
  if exists(key) then redis.call("HSET", key, "detached", 1, "overwritten", 1) end
end

local function put(item)
  local key = item_key(batch, item.id)
  local set, content = get_fields(key, "set", "content")
  redis.call("HSET", key, "place", item.place, unpack(item.fields))
  if set then redis.call("HDEL", key, "detached", "overwritten") end
  local given_id = redis.call("HGET", key, "given_id")
  if given_id then redis.call("HSET", batch_key(batch, "ids"), given_id, item.id) end
  redis.call("ZADD", batch_key(batch, "order"), item.place, item.id)
  if scan_number > 0 and (not set or set == "superseded") then redis.call("HSET", key, "came_in_scan", scan_number) end
  if not set then
    move_item(batch, item.id, "pending")
  elseif set == "superseded" then
    restore_item(batch, item.id)
  end
  if set then move_pieces(batch, item.id) end
  if item.rework and content ~= redis.call("HGET", key, "content") then rework(item.id, item.rework) end
  -- The producer has stored its file again.
  if redis.call("HGET", key, "cause") == "source_missing" then redo_item(batch, item.id) end
end

for _, item in ipairs(args.items) do
  -- It may have been deleted since the scan began, and the scan may have stored its file again.
  local is_deleted = args.scan and not exists(item_key(batch, item.id))
    and redis.call("HEXISTS", batch_key(batch, "tombstones"), item.id) == 1
  if is_deleted then redis.call("SADD", "ql:unswept", batch) else put(item) end
end
for origin, value in pairs(args.bookmarks) do redis.call("HSET", batch_key(batch), "bookmark:" .. origin, value) end

if args.finished then
  increment(batch_key(batch), "finished_scans", 1)
  -- Producers that have been silent for a minute are dead, and must not keep the batch open for ever.
  for scan, seen in pairs(get_hash(scans)) do
    if scan == args.scan or now - tonumber(seen) > 60 then redis.call("HDEL", scans, scan) end
  end
end
queue_event_if_idle(batch)
return '"ok"'
