// How the event stream names what an event is about.
import {
  type ActionAddress,
  formatAction,
  formatInstance,
  formatModule,
  type InstanceAddress,
} from "../../addresses/resource.ts";
import type { ActionEvent } from "../../config/model.ts";
import type { Invocation } from "../../engine/plan/model.ts";

export function resourceSubject(address: InstanceAddress) {
  return {
    addr: formatInstance(address),
    module: formatModule(address.module),
    resource: formatInstance({ ...address, module: [] }),
    implied_provider: address.type.split("_")[0],
    resource_type: address.type,
    resource_name: address.name,
    resource_key: address.key ?? null,
  };
}

export function actionSubject(address: ActionAddress) {
  return {
    addr: formatAction(address),
    module: formatModule(address.module),
    action: formatAction({ ...address, module: [] }),
    implied_provider: address.type.split("_")[0],
    action_type: address.type,
    action_name: address.name,
    action_key: address.key ?? null,
  };
}

export function triggerSubject({ trigger }: Invocation) {
  return (
    trigger && {
      resource: resourceSubject(trigger.resource),
      trigger_index: trigger.block,
      actions_index: trigger.index,
      trigger_event: triggerEventName(trigger.event),
    }
  );
}

/** "after_create" is "AfterCreate". */
export function triggerEventName(event: ActionEvent): string {
  return event.replace(/(?:^|_)(.)/g, (_, letter: string) => letter.toUpperCase());
}
