-- The time in Unix milliseconds, on the server that has KEYS[1].
local now = redis.call('TIME')
return now[1] * 1000 + math.floor(now[2] / 1000)
