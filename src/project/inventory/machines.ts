// Where each provider's machines keep their names, addresses and labels.
import { isJsonArray, isJsonObject, type Json } from "../../values/json.ts";

export interface Machine {
  readonly name: string | undefined;
  /** The public ones first. */
  readonly addresses: readonly string[];
  /** Each makes a group. */
  readonly labels: readonly string[];
  readonly user?: string | undefined;
}

/** The non-empty strings at a path. A list on the way stands for each of its elements. */
export function textsAt(json: Json | undefined, ...path: string[]): string[] {
  if (isJsonArray(json)) return json.flatMap((item) => textsAt(item, ...path));
  const [name, ...rest] = path;
  if (name !== undefined) return isJsonObject(json) ? textsAt(json.get(name), ...rest) : [];
  return typeof json === "string" && json !== "" ? [json] : [];
}

export function membersAt(json: Json | undefined, name: string): ReadonlyMap<string, Json> {
  const member = isJsonObject(json) ? json.get(name) : undefined;
  return isJsonObject(member) ? member : new Map();
}

function pairs(json: Json, name: string, prefix: string): string[] {
  return Array.from(membersAt(json, name), ([key, value]) => [prefix, key, ...textsAt(value)].join("_"));
}

function tags(json: Json): string[] {
  return textsAt(json, "tags")
    .flatMap((text) => text.split(/[;, ]+/))
    .map((tag) => `tag_${tag}`);
}

function each(json: Json, ...paths: string[]): string[] {
  return paths.flatMap((path) => textsAt(json, ...path.split(".")));
}

const aws = (json: Json): Machine => ({
  name: each(json, "tags.Name", "name", "id")[0],
  addresses: each(json, "public_ip", "public_ip_address", "private_ip", "private_ip_address", "ipv6_addresses"),
  labels: pairs(json, "tags", "tag"),
});

const google = (json: Json): Machine => ({
  name: each(json, "name")[0],
  addresses: each(json, "network_interface.access_config.nat_ip", "network_interface.network_ip"),
  labels: [...pairs(json, "labels", "label"), ...tags(json)],
});

const azure = (json: Json): Machine => ({
  name: each(json, "name")[0],
  addresses: each(json, "public_ip_address", "private_ip_address"),
  labels: pairs(json, "tags", "tag"),
  user: each(json, "admin_username")[0],
});

/** The two Proxmox providers report a guest's own interfaces, loopback included, or else only its settings. */
const proxmox = (json: Json): Machine => ({
  name: each(json, "name", "hostname", "initialization.hostname")[0],
  addresses: [
    ...each(json, "default_ipv4_address", "ssh_host", "ipv4_addresses"),
    ...textsAt([...membersAt(json, "ipv4").values()]),
    ...each(json, "network.ip", "initialization.ip_config.ipv4.address"),
  ]
    .map((address) => address.replace(/\/\d+$/, ""))
    .filter((address) => !/^(127\.|dhcp$|manual$)/.test(address)),
  labels: tags(json),
});

export const MACHINE_TYPES: ReadonlyMap<string, (attributes: Json) => Machine> = new Map([
  ["aws_instance", aws],
  ["aws_spot_instance_request", aws],
  ["aws_lightsail_instance", aws],
  ["google_compute_instance", google],
  ["google_compute_instance_from_template", google],
  ["azurerm_linux_virtual_machine", azure],
  ["azurerm_windows_virtual_machine", azure],
  ["proxmox_vm_qemu", proxmox],
  ["proxmox_lxc", proxmox],
  ["proxmox_virtual_environment_vm", proxmox],
  ["proxmox_virtual_environment_container", proxmox],
]);
