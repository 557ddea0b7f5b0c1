import {
  block,
  fieldsOf,
  isEmpty,
  matching,
  optional,
  required,
  resetTo,
  type Scalar,
} from "../../core/declare/index.ts";
import { askAt, path } from "../../google/address.ts";
import { expandScopes, scopes } from "../../google/kinds/scopes.ts";
import { placeOf, projectOf } from "../../google/place.ts";
import type { compute, Instance } from "../../google/types.ts";

const email: Scalar<string> = {
  ...matching(/^(default|[^@\s]+@[^@\s]+)$/, 'an account\'s email address, or "default"'),
  spelling: "Case does not count. `default` equals the address of the project's default account.",
  canonical: (value) => value.toLowerCase(),
  selector: {
    is: (value) => value === "default",
    hidden: true,
    matches(_, live, site) {
      const answer = askAt<compute.Schema$Project>(path`compute/projects/${projectOf(placeOf(site))}`, site);
      return answer.status === "found"
        ? (answer.body.defaultServiceAccount ?? "") === live
        : { unsure: answer.message };
    },
  },
};

export const serviceAccountField = optional(
  block({
    email: optional(email, "The account. Default: the project's default account.", {
      unset: resetTo("default", { initial: "default" }),
    }),
    scopes: required(scopes, "The OAuth scopes of its tokens.", { tidy: expandScopes }),
  }),
  "The identity of the VM. A block with no email and no scopes means none.",
  {
    api: {
      read: ({ serviceAccounts }: Instance) => serviceAccounts?.[0],
      write(body: Instance, account: compute.Schema$ServiceAccount) {
        body.serviceAccounts = [account];
      },
    },
    tidy: (account) => (isEmpty(fieldsOf(account).email) && isEmpty(fieldsOf(account).scopes) ? null : account),
  },
);
