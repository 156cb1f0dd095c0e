#!lua flags=allow-oom
-- One commit of a feed: all of it or none. Redis has no rollback, so everything that could fail is checked
-- before the first write. It may run on a full server, because it is what trims the input.
--
-- KEYS  1 lease, 2 state, 3 input, 4 updates, 5 snapshot, 6 metrics, 7 rejected
-- ARGV  1 the worker's token        2 the previous commit's id, or ''
--       3 the mirror group's name   4 '1' to create that group
--       5 the cursor                6 its position
--       7 the first input entry that the worker still needs
--       8... the writes, each as its number of words and then the words
local lease, state, input = KEYS[1], KEYS[2], KEYS[3]
local group, cursor, position, keep_from = ARGV[3], ARGV[5], ARGV[6], ARGV[7]

local types = { 'string', 'hash', 'stream', 'stream', 'string', 'stream', 'stream' }
for i, key in ipairs(KEYS) do
  local found = redis.call('TYPE', key).ok
  if found ~= 'none' and found ~= types[i] then
    return redis.error_reply('WRONGTYPE ' .. key .. ' is a ' .. found .. ', and must be a ' .. types[i])
  end
end
if redis.call('GET', lease) ~= ARGV[1] then
  return redis.error_reply('FENCED this worker does not hold the lease')
end
if (redis.call('HGET', state, 'commit') or '') ~= ARGV[2] then
  return redis.error_reply('STALE the stored checkpoint is not the one that this worker knows')
end

local writes, at = {}, 8
while at <= #ARGV do
  local last = at + tonumber(ARGV[at])
  writes[#writes + 1] = { unpack(ARGV, at + 1, last) }
  at = last + 1
end
local housekeeping = {
  { 'XGROUP', 'CREATE', input, group, cursor }, { 'XGROUP', 'SETID', input, group, cursor },
  { 'XINFO', 'GROUPS', input }, { 'XPENDING', input, group }, { 'XTRIM', input, 'MINID', keep_from },
}
for _, commands in ipairs({ writes, housekeeping }) do
  for _, command in ipairs(commands) do
    if not redis.acl_check_cmd(unpack(command)) then
      return redis.error_reply('NOPERM this user may not run ' .. command[1] .. " on the feed's keys")
    end
  end
end

-- Updates come first. Only their explicit ids can still be refused, and then nothing has been written.
for _, command in ipairs(writes) do
  redis.call(unpack(command))
end

-- Ids have more digits than a Lua number.
local function padded(id)
  local time, serial = string.match(id, '(%d+)-(%d+)')
  return string.rep('0', 20 - #time) .. time .. string.rep('0', 20 - #serial) .. serial
end
local function keep(id)
  if id and padded(id) < padded(keep_from) then keep_from = id end
end

if ARGV[4] == '1' then
  redis.pcall('XGROUP', 'CREATE', input, group, cursor, 'MKSTREAM')
end
-- Without the group this is a new stream under the old name, where the cursor means nothing.
if redis.pcall('XGROUP', 'SETID', input, group, cursor, 'ENTRIESREAD', position).err then
  return 1
end
for _, reply in ipairs(redis.call('XINFO', 'GROUPS', input)) do
  local other = {}
  for i = 1, #reply, 2 do other[reply[i]] = reply[i + 1] end
  if other.name ~= group then
    keep(other['last-delivered-id'])
    keep(redis.call('XPENDING', input, other.name)[2])
  end
end
redis.call('XTRIM', input, 'MINID', keep_from)
return 1
