import { type Field, optional, required } from "../../core/declare/field.ts";
import { block, type Scalar } from "../../core/declare/kind.ts";
import { method } from "../../core/declare/method.ts";
import { matching } from "../../core/declare/scalars.ts";
import { at, isEmpty, textAt } from "../../core/value.ts";
import { path } from "../../google/address.ts";
import { post } from "../../google/collection.ts";
import { expandScopes, scopes } from "../../google/kinds/scopes.ts";
import { projectOf } from "../../google/place.ts";
import { RANKS } from "./ranks.ts";

const email: Scalar<string> = {
  ...matching(/^(default|[^@\s]+@[^@\s]+)$/, 'an account\'s email address, or "default"'),
  spelling: "Case does not count. `default` equals the address of the project's default account.",
  canonical: (value) => value.toLowerCase(),
  selector: {
    is: (value) => value === "default",
    hidden: true,
    matches(_, live, { world, root }) {
      const answer = world.ask(path`compute/projects/${projectOf(root)}`);
      return answer.status === "found"
        ? textAt(answer.body, "defaultServiceAccount") === live
        : { unsure: answer.message };
    },
  },
};

const setServiceAccount = method("setServiceAccount", "restart", ({ address, request }) => [
  post(address, "setServiceAccount", at(request, "serviceAccounts", 0) ?? {}, { rank: RANKS.reshape }),
]);

export const serviceAccount: Field = optional(
  block({
    email: optional(email, "The account. Default: the project's default account.", {
      unset: { reset: "default" },
      default: "default",
    }),
    scopes: required(scopes, "The OAuth scopes of its tokens.", { tidy: expandScopes }),
  }),
  "The identity of the VM. A block with no email and no scopes means none.",
  {
    api: {
      read: ({ serviceAccounts }) => at(serviceAccounts, 0),
      write: (body, account) => Object.assign(body, { serviceAccounts: [account] }),
    },
    tidy: (account) => (isEmpty(at(account, "email")) && isEmpty(at(account, "scopes")) ? null : account),
    via: [setServiceAccount],
  },
);
