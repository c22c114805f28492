-- Hand out the next ticket of each key. ARGV[1] is four random bytes.
--
-- A value starts with three four-byte fields: a nonce that tells this life of the key from any
-- other, the last ticket issued, and the ticket that stored the record, which follows them.
local tickets = {}
for i, key in ipairs(KEYS) do
  local header = redis.call('GETRANGE', key, 0, 7)
  if header == '' then
    tickets[i] = struct.pack('>c4I4', ARGV[1], 1)
    redis.call('SET', key, tickets[i] .. struct.pack('>I4', 0), 'EX', 60)
  else
    local nonce, issued = struct.unpack('>c4I4', header)
    tickets[i] = struct.pack('>c4I4', nonce, issued + 1)
    redis.call('SETRANGE', key, 0, tickets[i])
  end
end
return tickets
