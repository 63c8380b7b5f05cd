// IP addresses as numbers. Unlike most parsers the peers read a leading zero as decimal: 010 is ten.

export interface Address {
  readonly bits: 32 | 128;
  readonly value: bigint;
}

/** `value` is its first address. */
export interface Network extends Address {
  readonly prefixLength: number;
}

export function parseAddress(text: string): Address | undefined {
  const bits = text.includes(":") ? 128 : 32;
  const value = bits === 32 ? parseV4(text) : parseV6(text);
  return value === undefined ? undefined : { bits, value };
}

export function parseNetwork(text: string): Network | undefined {
  const [, addressText = "", lengthText] = /^([^/]+)\/(\d+)$/.exec(text) ?? [];
  const address = parseAddress(addressText);
  const prefixLength = Number(lengthText);
  if (!address || prefixLength > address.bits) return undefined;
  const hostBits = BigInt(address.bits - prefixLength);
  return { bits: address.bits, value: (address.value >> hostBits) << hostBits, prefixLength };
}

function parseV4(text: string): bigint | undefined {
  const octets = /^(\d+)\.(\d+)\.(\d+)\.(\d+)$/.exec(text)?.slice(1).map(Number);
  return octets?.every((octet) => octet < 256) ? BigInt(octets.reduce((sum, octet) => sum * 256 + octet)) : undefined;
}

function parseV6(text: string): bigint | undefined {
  const lastColon = text.lastIndexOf(":");
  const v4 = parseV4(text.slice(lastColon + 1));
  const plain = v4 === undefined ? text : `${text.slice(0, lastColon)}:0:0`;
  const [head = [], tail, surplus] = plain.split("::").map((half) => (half === "" ? [] : half.split(":")));
  const missing = 8 - head.length - (tail?.length ?? 0);
  if (surplus || (tail ? missing < 1 : missing !== 0)) return undefined;
  const groups = [...head, ...Array<string>(missing).fill("0"), ...(tail ?? [])];
  if (!groups.every((group) => /^0*[0-9a-f]{1,4}$/i.test(group))) return undefined;
  return groups.reduce((sum, group) => (sum << 16n) | BigInt(`0x${group}`), 0n) | (v4 ?? 0n);
}

/** An IPv6 address that stands for an IPv4 one, ::ffff:a.b.c.d, is treated as that. */
export function unmapped(address: Address): Address {
  return address.value >> 32n === 0xffffn ? { bits: 32, value: address.value & 0xffffffffn } : address;
}

export function formatAddress(address: Address): string {
  const { bits, value } = unmapped(address);
  if (bits === 32) {
    const word = Number(value);
    return `${word >>> 24}.${(word >>> 16) & 255}.${(word >>> 8) & 255}.${word & 255}`;
  }
  const text = Array.from({ length: 8 }, (_, i) => ((value >> BigInt(112 - 16 * i)) & 0xffffn).toString(16)).join(":");
  const zeros = (run: RegExpExecArray) => run[0].replaceAll(":", "").length;
  const [longest] = [...text.matchAll(/(?:^|:)0(?::0)+(?::|$)/g)].sort((a, b) => zeros(b) - zeros(a));
  return longest ? `${text.slice(0, longest.index)}::${text.slice(longest.index + longest[0].length)}` : text;
}

export function formatNetwork(network: Network): string {
  return `${formatAddress(network)}/${network.prefixLength - (network.bits - unmapped(network).bits)}`;
}
