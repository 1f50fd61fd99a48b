-- stop: pauses a batch. If the cause may be one standing worker's alone, such as its API key, and a `run` is at
-- work on the batch, only that worker is kept from it.
-- args: batch, cause, message, probe_in (seconds until a standing worker tries it), worker (such a worker),
--       quiet (queue no event: this is the first step of cancelling or deleting), token (of the lease that met
--       the cause), elapsed.
-- returns: null.
-- include: base, backup_lock, clock_jumps, stops

if is_locked_for_backup() then return busy_error() end
correct_for_clock_jump()
write_even_when_full()
-- A worker that has lost its lease was cut off for a while, so the cause that it reports may have passed.
if args.token and not exists("ql:lease:" .. args.token) then return "null" end
if args.worker and exists(batch_key(args.batch, "attended")) then
  redis.call("SET", batch_key(args.batch, "barred:" .. args.worker), 1, "EX", 60)
elseif exists(batch_key(args.batch)) then
  if args.quiet and count_unfinished(args.batch) > 0 then
    redis.call("HSET", batch_key(args.batch), "announced", "paused:" .. args.cause)
  end
  stop_batch(args.batch, args.cause, args.message, args.probe_in and "probe_at", now + (args.probe_in or 0))
end
return "null"
