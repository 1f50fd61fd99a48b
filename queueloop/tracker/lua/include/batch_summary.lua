-- batch_summary: a batch's fields and counts, for summary.lua and for events.
-- include: base, escalation

local function summary_of(batch)
  local summary = {batch = get_hash(batch_key(batch)), now = now, counts = {}, outdated = 0,
    scans = redis.call("HLEN", batch_key(batch, "scans")),
    provider_batches = redis.call("HLEN", batch_key(batch, "provider_batches"))}
  for _, set in ipairs({"order", "pending", "suspect", "waiting", "running", "completed", "failed", "needs_review"}) do
    summary.counts[set] = set_size(batch, set)
  end
  for fingerprint, count in pairs(get_hash(batch_key(batch, "fingerprints"))) do
    if fingerprint ~= summary.batch.fingerprint then summary.outdated = summary.outdated + count end
  end
  summary.escalation = escalation_totals(batch, summary.batch)
  return summary
end
