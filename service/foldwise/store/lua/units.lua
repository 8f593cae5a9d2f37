-- Workers hold units under leases. Every write for a unit must show the lease's token, so a
-- worker that has lost the unit changes nothing, however late it wakes.

local WORKERS, VERSIONS = key('workers'), key('versions')

local function job_of(unit) return string.match(unit, '^(.+)/[^/]+$') end
local function holds(unit, token) return redis.call('HGET', OWNERS, unit) == token end

-- Adds the elapsed time to the job's total, and counts `more` units as running from now on.
local function add_elapsed(ref, more)
  local run = run_of(ref)
  redis.call('HSET', key(ref, 'run'),
    'spent', time_spent(run), 'since', now, 'running', run.running + more)
end

-- Without a retry `policy`, the unit was given up through no fault of its own and uses no try.
local function requeue(unit, policy)
  local ref = job_of(unit)
  if policy then
    local tries = redis.call('HINCRBY', key(ref, 'run'), policy.error.code .. ':' .. unit, 1)
    if tries >= policy.tries then return finish(ref, 'failed', policy.error) end
  end
  add_elapsed(ref, -1)
  redis.call('ZREM', LEASES, unit)
  redis.call('HDEL', OWNERS, unit)
  redis.call('ZADD', UNITS, place_in_queue(ref, run_of(ref)), unit)
  signal('work', '')
end

-- Progress only rises, even when a unit runs again.
local function count_pieces(unit, pieces)
  local ref = job_of(unit)
  local counted = tonumber(redis.call('HGET', key(ref, 'run'), 'pieces:' .. unit)) or 0
  if pieces <= counted then return end
  redis.call('HSET', key(ref, 'run'), 'pieces:' .. unit, pieces)
  redis.call('HINCRBY', key(ref), 'completed', pieces - counted)
  signal('progress', ref)
end

-- A job keeps to one scikit-learn version. Once no worker has that version, it starts over.
local function suits(ref, a)
  if tonumber(redis.call('HGET', key(ref), 'format')) > a.format then return false end
  local run = run_of(ref)
  if a.lane == 'express' and (run.long or run.running ~= '0') then return false end
  if not run.sklearn or run.sklearn == a.sklearn then return true end
  local seen = tonumber(redis.call('HGET', VERSIONS, run.sklearn)) or 0
  if run.running == '0' and now - seen > a.lease_ms then
    drop_work(ref)
    -- A job's model may be stored already. A call's blobs are its input.
    if kind_of(ref) == 'jobs' then disown_blobs(ref) end
    redis.call('HDEL', key(ref, 'run'), 'sklearn')
    redis.call('HSET', key(ref, 'run'), 'spent', 0)
    start_stage(ref, 0)
  end
  return false
end

-- The express lane takes the newest first, so that a backlog cannot hold it up.
local function next_unit(a)
  for first = 0, redis.call('ZCARD', UNITS) - 1, 50 do
    local range = a.lane == 'express' and 'ZREVRANGE' or 'ZRANGE'
    for _, unit in ipairs(redis.call(range, UNITS, first, first + 49)) do
      if not a.held[unit] and redis.call('ZSCORE', UNITS, unit) and suits(job_of(unit), a) then
        return unit
      end
    end
  end
end

local function lease(unit, a)
  local ref = job_of(unit)
  redis.call('ZREM', UNITS, unit)
  redis.call('ZADD', LEASES, now + a.lease_ms, unit)
  redis.call('HSET', OWNERS, unit, a.token)
  redis.call('HSET', key(ref, 'run'), 'sklearn', a.sklearn)
  redis.call('HSET', key(ref), 'sklearn', a.sklearn)
  add_elapsed(ref, 1)
  if redis.call('HSETNX', key(ref), 'started', now) == 1 then
    set_status(ref, 'running')
    signal('progress', ref)
  end
  queue_next_unit(ref)
  local order = redis.call('GET', key(ref, 'order'))
  return {unit, order, time_spent(run_of(ref)), redis.call('HGETALL', key(ref, 'scratch'))}
end

local function is_tail(a)
  local waiting = redis.call('ZRANGE', UNITS, 0, 1)
  if #waiting ~= 1 then return false end
  local ref = job_of(waiting[1])
  local run = run_of(ref)
  if run.long then return false end
  for unit in pairs(a.held) do
    if job_of(unit) == ref then return 1 + run.size - run.queued <= a.most end
  end
  return false
end

function commands.claim(a)
  local claims = {}
  if a.lane == 'tail' and not is_tail(a) then return claims end
  while #claims < a.most do
    local unit = next_unit(a)
    if not unit then return claims end
    claims[#claims + 1] = lease(unit, a)
  end
  -- Leasing has queued further units, which other workers have not been told of.
  if redis.call('ZCARD', UNITS) > 0 then signal('work', '') end
  return claims
end

-- Returns the units that the worker no longer holds.
function commands.heartbeat(a)
  redis.call('ZADD', WORKERS, now + a.lease_ms, a.worker)
  redis.call('ZREMRANGEBYSCORE', WORKERS, '-inf', now)
  redis.call('HSET', VERSIONS, a.sklearn, now)
  local lost = {}
  for unit, token in pairs(a.held) do
    if holds(unit, token) then
      redis.call('ZADD', LEASES, now + a.lease_ms, unit)
      add_elapsed(job_of(unit), 0)
    else
      lost[#lost + 1] = unit
    end
  end
  if not a.take_over then return lost end
  for _, unit in ipairs(redis.call('ZRANGEBYSCORE', LEASES, '-inf', now)) do
    if redis.call('HEXISTS', OWNERS, unit) == 1 then requeue(unit, a.policy) end
  end
  return lost
end

function commands.leave(a)
  redis.call('ZREM', WORKERS, a.worker)
end

function commands.progress(a)
  if holds(a.unit, a.token) then count_pieces(a.unit, a.pieces) end
end

function commands.give_back(a)
  if not holds(a.unit, a.token) then return end
  -- After a crash too, which may have been for lack of memory, the job waits for cores of its own.
  if a.long or a.policy then redis.call('HSET', key(job_of(a.unit), 'run'), 'long', 1) end
  requeue(a.unit, a.policy)
end

local function placed(ref, output, pointer)
  if output.owner then
    return redis.call('HGET', key(output.owner), 'blob:' .. output.name) == pointer
  end
  return redis.call('HGET', key(ref, 'pending'), output.name) == pointer
    or redis.call('HGET', key(ref, 'scratch'), output.name) == pointer
end

-- Each of `a.outputs` is {owner, name}, with its pointer among the values. Scratch has no owner.
function commands.complete(a)
  local ref = job_of(a.unit)
  local accepted = holds(a.unit, a.token)
  for i in ipairs(a.outputs) do accepted = accepted and reserved(ARGV[2 + i]) end
  if not accepted then
    -- This may be a repeat whose first answer was lost: blobs that found an owner must stay.
    for i, output in ipairs(a.outputs) do
      if not placed(ref, output, ARGV[2 + i]) then discard(ARGV[2 + i]) end
    end
    return 0
  end

  for i, output in ipairs(a.outputs) do
    if output.owner then
      adopt(key(output.owner), 'blob:' .. output.name, ARGV[2 + i])
    else
      adopt(key(ref, 'pending'), output.name, ARGV[2 + i])
    end
  end
  count_pieces(a.unit, a.pieces)
  add_elapsed(ref, -1)
  drop_unit(ref, a.unit)
  if redis.call('HINCRBY', key(ref, 'run'), 'left', -1) > 0 then return 1 end

  for name, pointer in pairs(fields(key(ref, 'pending'))) do
    local replaced = redis.call('HGET', key(ref, 'scratch'), name)
    if replaced then discard(replaced) end
    redis.call('HSET', key(ref, 'scratch'), name, pointer)
  end
  redis.call('DEL', key(ref, 'pending'))
  if not start_stage(ref, run_of(ref).stage + 1) then finish(ref, 'succeeded') end
  return 1
end

function commands.census()
  return {
    redis.call('ZCOUNT', WORKERS, now, '+inf'), redis.call('ZCARD', UNITS),
    redis.call('ZCARD', LEASES), redis.call('HGETALL', STATUSES),
  }
end
