import path from "node:path";
import { expect, test } from "vitest";
import { run } from "../../../test/rig/job.mjs";
import { project, terraneCommand } from "../../../test/rig/project.ts";

function resource(address, ...instances) {
  const [, module, type, name] = /^(?:(module\..*)\.)?(\w+)\.(\w+)$/.exec(address);
  const provider = 'provider["registry.terraform.io/example/any"]';
  const keyed = instances.map((attributes, index) => ({
    attributes,
    index_key: instances.length > 1 ? index : undefined,
  }));
  return { module, mode: "managed", type, name, provider, instances: keyed };
}

async function ansibleSees(resources, outputs = {}) {
  const folder = project({
    "terraform.tfstate": JSON.stringify({ version: 4, serial: 1, lineage: "l", outputs, resources }),
  });
  const script = path.join(path.dirname(terraneCommand()[1]), "inventory.js");
  const env = {
    ...folder.env,
    LC_ALL: "C.UTF-8",
    ANSIBLE_INVENTORY_UNPARSED_FAILED: "1",
    TERRANE_INVENTORY_DIR: folder.dir,
  };
  await run(["ansible-inventory", "-i", script, "--list", "--output", folder.at("seen.json")], { env });
  const { _meta, ...groups } = JSON.parse(folder.read("seen.json"));
  // Ansible wraps what must not be taken for a template.
  return {
    groups,
    hosts: JSON.parse(JSON.stringify(_meta.hostvars), (_, value) => value?.__ansible_unsafe ?? value),
    folder,
  };
}

test("Ansible gets every kind of machine, by its public address if it has one", async () => {
  const { groups, hosts, folder } = await ansibleSees([
    resource(
      "module.app.aws_instance.web",
      { public_ip: "192.0.2.1", private_ip: "10.0.0.1", tags: { Name: "web", role: "front-end" } },
      { public_ip: "", private_ip: "10.0.0.2", tags: { Name: "web" } },
    ),
    resource("google_compute_instance.db", {
      name: "db",
      labels: { env: "prod" },
      network_interface: [{ network_ip: "10.0.0.3", access_config: [{ nat_ip: "192.0.2.3" }] }],
    }),
    resource("azurerm_linux_virtual_machine.ci", { name: "ci", private_ip_address: "10.0.0.4", admin_username: "ops" }),
    resource("proxmox_virtual_environment_vm.lab", {
      name: "lab",
      tags: ["k3s"],
      ipv4_addresses: [["127.0.0.1"], ["10.0.0.5"]],
    }),
    resource("proxmox_lxc.dns", { hostname: "dns", tags: "k3s;core", network: [{ ip: "10.0.0.6/24" }] }),
    resource("aws_instance.stopped", { id: "i-1" }),
  ]);
  expect(Object.fromEntries(Object.entries(hosts).map(([name, { ansible_host }]) => [name, ansible_host]))).toEqual({
    "module.app.aws_instance.web_0": "192.0.2.1",
    "module.app.aws_instance.web_1": "10.0.0.2",
    db: "192.0.2.3",
    ci: "10.0.0.4",
    lab: "10.0.0.5",
    dns: "10.0.0.6",
  });
  expect(groups).toMatchObject({
    module_app: { hosts: ["module.app.aws_instance.web_0", "module.app.aws_instance.web_1"] },
    tag_role_front_end: { hosts: ["module.app.aws_instance.web_0"] },
    label_env_prod: { hosts: ["db"] },
    tag_k3s: { hosts: ["dns", "lab"] },
  });
  expect(await folder.terrane.json("inventory --host ci")).toMatchObject({ ansible_user: "ops" });
});

test("hosts and groups can be declared, by resources or by an output", async () => {
  const inventory = { edge: { hosts: { cdn: { port: "8" } }, children: { caches: { hosts: ["one"] } } } };
  const object = (members) => ["object", members];
  const type = object({
    edge: object({
      hosts: object({ cdn: ["map", "string"] }),
      children: object({ caches: object({ hosts: ["list", "string"] }) }),
    }),
  });
  const { groups, hosts } = await ansibleSees(
    [
      resource("ansible_host.a", { name: "a.example.com", groups: ["web"], variables: { port: "22" } }),
      resource("ansible_group.prod", { name: "prod", children: ["web"], variables: { stage: "prod" } }),
    ],
    { ansible_inventory: { value: inventory, type } },
  );
  expect(hosts).toEqual({ "a.example.com": { port: "22", stage: "prod" }, cdn: { port: "8" } });
  expect(groups).toMatchObject({
    prod: { children: ["web"] },
    edge: { children: ["caches"] },
    caches: { hosts: ["one"] },
  });
});
