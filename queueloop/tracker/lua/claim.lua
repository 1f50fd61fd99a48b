-- claim: pending -> running, under a new lease.
-- args: batch, worker, token, lease_seconds, elapsed, standing (this worker may probe a stopped batch, which is
--       to run one item to see whether the cause has passed).
-- returns: the item with its journal, or null when this worker should take nothing now.
-- include: base, backup_lock, clock_jumps, priority, states, stops, synthesis_budget

if is_locked_for_backup() then return busy_error() end
correct_for_clock_jump()
local batch, key = args.batch, batch_key(args.batch)
local lease_key, worker_key = "ql:lease:" .. args.token, "ql:worker:" .. args.worker

local function claimed(id)
  local revision, created, fingerprint = get_fields(key, "revision", "created", "fingerprint")
  local item = get_hash(item_key(batch, id))
  if item.pinned == fingerprint then item.pinned = nil end
  return cjson.encode({id = id, revision = revision .. created, item = item,
    journal = get_hash(journal_key(batch, id))})
end

local repeated = redis.call("HGET", lease_key, "item")
if repeated then return claimed(repeated) end

if exists(batch_key(batch, "barred:" .. args.worker)) then return "null" end
if needs_script(batch) and redis.call("GET", "ql:serves:" .. args.worker) ~= batch then return "null" end
local probing = check_stop(batch)
if probing then
  local due = tonumber(redis.call("HGET", key, "probe_at"))
  if not (args.standing and due and now >= due and set_size(batch, "running") == 0) then return "null" end
end
if set_size(batch, "running") >= get_number(key, "concurrency") or not may_claim(batch) then return "null" end

local other = redis.call("SRANDMEMBER", worker_key)
if other and redis.call("HEXISTS", "ql:lease:" .. other, "alone") == 1 then return "null" end

-- Items that share a key run one at a time. One whose key is busy waits 0.1 s, so that it blocks no others.
local function first_free(set)
  for _, id in ipairs(redis.call("ZRANGE", batch_key(batch, set), 0, 19)) do
    local shared = item_field(batch, id, "key")
    if not shared or redis.call("SISMEMBER", batch_key(batch, "busy"), shared) == 0 then return id, shared end
    move_item(batch, id, "waiting", now + 0.1)
  end
end

local alone, id, shared = false, nil, nil
local is_suspect_first = set_size(batch, "suspect") > 0 and top_priority(batch, "suspect") > top_priority(batch, "pending")
if not is_suspect_first then id, shared = first_free("pending") end
if id then
  if exists("ql:drain:" .. args.worker) then return "null" end
else
  -- Suspects go last of their priority, each with a process to itself, so that they hold up and harm no other item.
  alone, id, shared = true, first_free("suspect")
  if not id then return "null" end
  if other then
    redis.call("SET", "ql:drain:" .. args.worker, 1, "EX", 2)
    return "null"
  end
end

redis.call("HSET", lease_key, "batch", batch, "item", id, "worker", args.worker)
if alone then redis.call("HSET", lease_key, "alone", 1) end
if shared then
  redis.call("HSET", lease_key, "key", shared)
  redis.call("SADD", batch_key(batch, "busy"), shared)
end
if probing then redis.call("HSET", lease_key, "probing", 1) end
redis.call("ZADD", "ql:leases", now + args.lease_seconds, args.token)
redis.call("SADD", worker_key, args.token)
redis.call("HSET", item_key(batch, id), "lease", args.token)
redis.call("HSETNX", key, "started", now)
move_item(batch, id, "running")
return claimed(id)
