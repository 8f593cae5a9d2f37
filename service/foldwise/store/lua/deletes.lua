-- Deleting on request, and by age.

local removed = {}

local function remove(ref)
  if redis.call('EXISTS', key(ref)) == 0 then return end
  -- This comes first: a full Redis lets a script go on only if its first write frees memory.
  redis.call('ZREM', key(index_of(ref)), ref)
  for _, user in ipairs(redis.call('SMEMBERS', key(ref, 'users'))) do remove(user) end
  finish(ref, 'canceled')
  removed[ref] = true
  disown_blobs(ref)
  local record = fields(key(ref))
  for _, used in ipairs(redis.call('SMEMBERS', key(ref, 'uses'))) do
    redis.call('SREM', key(used, 'users'), ref)
  end
  if record.idempotency then redis.call('DEL', key(record.idempotency)) end
  if kind_of(ref) == 'jobs' then redis.call('HINCRBY', STATUSES, record.status, -1) end
  -- `foldwise serve` watches this count, and clears what was deleted out of Redis's log.
  if kind_of(ref) ~= 'calls' then redis.call('INCR', key('deletions')) end
  redis.call('ZREM', ages(kind_of(ref)), ref)
  redis.call('DEL', key(ref), key(ref, 'uses'), key(ref, 'users'), key(ref, 'order'))
end

function commands.delete(a)
  if redis.call('EXISTS', key(a.ref)) == 0 then return {'gone'} end
  local jobs = {}
  for _, user in ipairs(redis.call('SMEMBERS', key(a.ref, 'users'))) do
    if kind_of(user) == 'jobs' then jobs[#jobs + 1] = user end
  end
  if #jobs > 0 and not a.cascade then return {'used', jobs} end
  remove(a.ref)
  -- Blobs that a killed process was writing for these records go now too.
  for _, blob in ipairs(redis.call('ZRANGEBYSCORE', ORPHANS, now, '+inf')) do
    if removed[string.match(blob, '^[^/]+/([^.]+)')] then discard(blob) end
  end
  return {'deleted'}
end

-- What is still in use goes to the back of the line, with the age of its newest user.
function commands.expire(a)
  local by_age = ages(a.kind)
  for _, ref in ipairs(redis.call('ZRANGEBYSCORE', by_age, '-inf', now - a.ms, 'LIMIT', 0, 500)) do
    local needed = unfinished(redis.call('HGET', key(ref), 'status')) and now
    for _, user in ipairs(redis.call('SMEMBERS', key(ref, 'users'))) do
      needed = math.max(needed or 0, tonumber(redis.call('ZSCORE', ages(kind_of(user)), user)) + 1)
    end
    if needed then redis.call('ZADD', by_age, needed, ref) else remove(ref) end
  end
end
