-- Hand out the key's next ticket. ARGV[1] is four random bytes.
--
-- A value starts with three four-byte fields: a nonce that tells this life of the key from any
-- other, the last ticket issued, and the ticket that stored the record, which follows them.
local header = redis.call('GETRANGE', KEYS[1], 0, 7)
if header == '' then
  local ticket = struct.pack('>c4I4', ARGV[1], 1)
  redis.call('SET', KEYS[1], ticket .. struct.pack('>I4', 0), 'EX', 60)
  return ticket
end
local nonce, issued = struct.unpack('>c4I4', header)
local ticket = struct.pack('>c4I4', nonce, issued + 1)
redis.call('SETRANGE', KEYS[1], 0, ticket)
return ticket
