-- journal: what an item has been told and has done, so that it can go on after a crash.
-- include: base

-- Facts (replies, tool outputs) are paid for, so the first writer's are kept even if it has lost its lease.
-- Notes are written only while the lease is `held`. Returns the stored values of facts that were there already.
local function add_to_journal(batch, id, held, facts, notes)
  if not exists(item_key(batch, id)) then
    -- Its worker may have stored blobs since it was deleted.
    if exists(batch_key(batch)) then redis.call("SADD", "ql:unswept", batch) end
    return {}
  end
  local key, earlier = journal_key(batch, id), {}
  for name, value in pairs(facts or {}) do
    if redis.call("HSETNX", key, name, value) == 0 then earlier[name] = redis.call("HGET", key, name) end
  end
  if held then
    for name, value in pairs(notes or {}) do redis.call("HSET", key, name, value) end
  end
  return earlier
end
