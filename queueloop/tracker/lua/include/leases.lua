-- leases: a worker holds each running item under a lease, which expires unless it is renewed.
-- include: base, events, history, money, states, stops

local FATAL_DEATHS_ALONE = 2

-- A call that is still open may have been billed, so it is booked at its worst case. If its reply comes after
-- all, settle.lua corrects that.
local function give_up_call(id)
  local key = "ql:call:" .. id
  local call = get_hash(key)
  if not call.batch then return end
  close_call(call, tonumber(call.cost), tonumber(call.tokens))
  redis.call("HSET", key, "day", period_key(call.batch), "month", month_key())
  redis.call("EXPIRE", key, DAY)
end

local function remove_lease(token)
  local lease = get_hash("ql:lease:" .. token)
  if not lease.batch then return nil end
  redis.call("DEL", "ql:lease:" .. token)
  redis.call("SREM", "ql:worker:" .. lease.worker, token)
  redis.call("HDEL", item_key(lease.batch, lease.item), "lease")
  if lease.key then redis.call("SREM", batch_key(lease.batch, "busy"), lease.key) end
  set_aside(lease, 0, 0)
  return lease
end

-- Returns the lease, or nil if it is gone. The caller must move its item out of `running`.
local function release_lease(token)
  local lease = remove_lease(token)
  local call = (lease or cjson.decode(redis.call("HGET", "ql:revoked", token) or "{}")).call
  redis.call("ZREM", "ql:leases", token)
  if not lease then redis.call("HDEL", "ql:revoked", token) end
  if call then give_up_call(call) end
  return lease
end

-- Takes an item from a worker that lives on. Its open call stays reserved, so that others wait for its real cost
-- and do not stop at its worst case. The token goes on being renewed, and expires if that worker dies.
local function revoke_lease(batch, id)
  local token = item_field(batch, id, "lease")
  local lease = token and remove_lease(token)
  if lease and lease.call then
    redis.call("HSET", "ql:revoked", token, cjson.encode({call = lease.call, worker = lease.worker, batch = batch}))
  elseif lease then
    redis.call("ZREM", "ql:leases", token)
  end
end

-- Gives up the calls of the revoked leases whose `field`, "worker" or "batch", has this value.
local function release_revoked(field, value)
  for token, stored in pairs(get_hash("ql:revoked")) do
    if cjson.decode(stored)[field] == value then release_lease(token) end
  end
end

-- Ends an item that a worker ran, and stops the batch if too large a share of its items has failed.
local function end_worked_item(batch, id, ending, outcome, fingerprint, cause)
  local key = batch_key(batch)
  end_item(batch, id, ending, outcome, fingerprint, cause)
  record_history(batch)
  increment(key, "ever:" .. ending, 1)
  local ended = redis.call("HINCRBY", key, "run_ended", 1)
  if ending ~= "failed" then return end
  increment(key, "failures", 1)
  local failed = redis.call("HINCRBY", key, "run_failed", 1)
  local share, standing = get_fields(key, "max_failures", "standing")
  -- Judged against at least 20 items, so that one early failure does not stop a batch that is large or will grow.
  if share and failed > share * math.max(ended, standing and 20 or math.min(20, set_size(batch, "order"))) then
    stop_at_ceiling(batch, "failures",
      string.format("%d of %d items failed, which is over the ceiling of %g%%.", failed, ended, share * 100))
  end
end

-- For a lease whose worker died or froze. The item loses no attempt, since another item in that process may be
-- to blame. It fails only when workers keep dying while it runs alone.
local function recover_lost_lease(token)
  local lease = release_lease(token)
  if not lease then return end
  local key = item_key(lease.batch, lease.item)
  increment(key, "lost", 1)
  if lease.alone and redis.call("HINCRBY", key, "died_alone", 1) >= FATAL_DEATHS_ALONE then
    local message = "Its worker died each time that it ran, also with no other item beside it."
    end_worked_item(lease.batch, lease.item, "failed", cjson.encode({error = {kind = "crashed", message = message}}),
      redis.call("HGET", batch_key(lease.batch), "fingerprint"), "crashed")
  else
    make_ready(lease.batch, lease.item)
  end
  queue_event_if_idle(lease.batch)
end
