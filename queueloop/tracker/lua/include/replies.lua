-- replies: a reply is journaled under the digest of its request, so that an equal request is not paid for again.
-- include: base, journal

-- An asker that gets no reply passes the turn to the next. After this many turns, each asks for itself.
local MAX_TURNS = 3

local function earlier_reply(batch, item, reuse, has_waited)
  local pointer = redis.call("HGET", batch_key(batch, "replies"), reuse.request)
  if not pointer then return end
  local id, name, attempt, limit = string.match(pointer, "^(%S+) (reply:(%d+)%.%d+) ?(%d*)$")
  local set, was, before = get_fields(item_key(batch, id), "set", "was", "attempts_before")
  local usable
  if limit ~= "" and (id == item or tonumber(limit) ~= reuse.output_tokens) then
    usable = false
  elseif reuse.fresh then
    usable = has_waited and id ~= item
  elseif id == item then
    -- Only from before it was reopened: two critics that are asked the same must give two opinions.
    usable = tonumber(attempt) <= (tonumber(before) or 0)
  elseif set == "superseded" then
    usable = was ~= "failed"
  else
    usable = reuse.shares
  end
  return usable and redis.call("HGET", journal_key(batch, id), name)
end

local function start_asking(batch, item, request)
  redis.call("HSET", item_key(batch, item), "asks", request)
end

-- `reuse` has the request's digest, the `name` of its reply in the journal, whether the item `shares` replies
-- with other live items, whether it wants a `fresh` one, and the request's limit on `output_tokens`.
-- Returns the verdict "reused" with a reply, or "equal" with the item to wait behind. Otherwise this item is to ask.
local function look_up_reply(batch, item, reuse)
  local waited, counted, asks = get_fields(item_key(batch, item), "waited", "reused", "asks")
  if asks == reuse.request then return end
  local request, turns = string.match(waited or "", "(%S+) (%d+)")
  turns = request == reuse.request and tonumber(turns) or 0
  local reply = earlier_reply(batch, item, reuse, turns > 0)
  if reply then
    redis.call("HSET", item_key(batch, item), "reused", reuse.name)
    increment(batch_key(batch), "reused", counted == reuse.name and 0 or 1)
    return {verdict = "reused", reply = reply}
  end
  if not reuse.shares then return end
  local asking = batch_key(batch, "asking")
  if asks and redis.call("HGET", asking, asks) == item then redis.call("HDEL", asking, asks) end
  if redis.call("HSETNX", asking, reuse.request, item) == 1 then
    redis.call("HDEL", batch_key(batch, "replies"), reuse.request)  -- those that wait must get the new reply
    start_asking(batch, item, reuse.request)
  elseif turns < MAX_TURNS then
    return {verdict = "equal", asker = redis.call("HGET", asking, reuse.request),
      waited = reuse.request .. " " .. (turns + 1)}
  end
end

-- `replies` maps a request's digest to its reply's name. One that was cut off or refused is followed by the request's
-- limit on output tokens, and serves only under that limit. Returns what add_to_journal does.
local function journal_replies(batch, item, held, given)
  local earlier = add_to_journal(batch, item, held, given.facts, given.notes)
  for request, name in pairs(exists(item_key(batch, item)) and given.replies or {}) do
    -- A late reply to another request may have taken the name.
    local is_written = not earlier[string.match(name, "^%S+")]
    if is_written then redis.call("HSET", batch_key(batch, "replies"), request, item .. " " .. name) end
  end
  return earlier
end

-- Journals what a call has brought for items that hold no lease. Each delivery has an item, facts, notes and replies.
local function deliver(batch, deliveries)
  for _, each in ipairs(deliveries or {}) do journal_replies(batch, each.item, true, each) end
end

local function share_texts(batch, texts)
  for digest, text in pairs(texts) do redis.call("HSETNX", batch_key(batch, "texts"), digest, text) end
end
