-- settle: replaces a reservation by what the call cost, and journals its reply, even if the lease is gone.
-- args: batch, item, token, call, model, cost, tokens, health (answered, failed, rate_limited or absent),
--       cool_down (seconds), refused_before (when, if this call has been refused twice), elapsed, facts, notes,
--       texts (shared by the batch), replies and deliveries (for the other rows of a pack; see replies.lua).
-- returns: what write_journal.lua does, with `now` and when the model last `answered`. The worker keeps and
--          compares those two and refused_before, so clock jumps are taken out of all three.
-- include: base, backup_lock, clock_jumps, money, rate_limit_learning, replies, states, stops

if is_locked_for_backup() then return busy_error() end
local jumped = correct_for_clock_jump()
write_even_when_full()
local call_key, model_key = "ql:call:" .. args.call, "ql:model:" .. args.model
local call, lease = get_hash(call_key), get_hash("ql:lease:" .. args.token)
if call.batch then
  redis.call("DEL", call_key)
  if call.day then
    book_spend(call, call.day, call.month, args.cost - call.cost, args.tokens - call.tokens)
  else
    redis.call("HDEL", "ql:lease:" .. args.token, "call")
    if not lease.batch and redis.call("HDEL", "ql:revoked", args.token) == 1 then
      redis.call("ZREM", "ql:leases", args.token)
    end
    close_call(call, args.cost, args.tokens)
  end
  if args.health == "failed" then
    increment(model_key, "failures", 1)
    record_wait(args.batch, "provider", now + 10)
  end
  if args.cool_down then record_wait(args.batch, "cool_down", now + args.cool_down) end
  if args.cool_down and now + args.cool_down > get_number(model_key, "cool_until") then
    redis.call("HSET", model_key, "cool_until", now + args.cool_down)
  end
  if args.health == "rate_limited" and not call.day then
    record_refusal(model_key, call, args.cool_down, args.refused_before and args.refused_before + jumped)
  end
  if args.health == "answered" then
    redis.call("HSET", model_key, "failures", 0, "answered", now)
    if lease.probing and redis.call("HEXISTS", batch_key(args.batch), "probe_at") == 1 then resume_batch(args.batch) end
  end
end
local held = lease.batch ~= nil
if exists(batch_key(args.batch)) then
  share_texts(args.batch, args.texts)
  deliver(args.batch, args.deliveries)
  if args.deliveries then redis.call("HSET", batch_key(args.batch), "packed_at", now) end
  local asks = held and args.replies and item_field(args.batch, args.item, "asks")
  if asks then stop_asking(args.batch, args.item, asks) end
end
local answered = tonumber(redis.call("HGET", model_key, "answered"))
return cjson.encode({held = held, now = now - jumped, answered = answered and answered - jumped or 0,
  earlier = journal_replies(args.batch, args.item, held, args)})
