import {
  advising,
  asText,
  type Difference,
  type FieldPath,
  firstOf,
  hasUnknown,
  ignore,
  type Known,
  method,
  type State,
  type TableFor,
  when,
} from "../../core/declare/index.ts";
import { CUSTOM_TYPE, GKE_IMAGES, type imageFields } from "./image.ts";
import type { NodeConfigWork, nodeConfig } from "./node-config.ts";
import { rollingUpdate, updateOf } from "./roll.ts";

type Imaged = State<typeof imageFields>;

/** What GKE chooses anew for another version or image type. `path` gives the place of a field of the image. */
export const imageLeftToGke = (
  path: (name: "image" | "image_project") => FieldPath,
  declares: (path: FieldPath) => boolean,
): FieldPath[] => [path("image"), path("image_project")].filter((field) => !declares(field));

/** A custom image and its type share a request, and so a roll. */
const setImage = method("update(imageType)", "restart", (work: NodeConfigWork) => {
  const { path, changes, declares, later } = work;
  const type = path("image_type");
  const impliesType = changes(path("node_image_config")) && !declares(type);
  const sendsImage = changes(path("node_image_config")) || asText(work.want.image_type).toUpperCase() === CUSTOM_TYPE;
  const body = later(({ request }) => ({
    imageType: impliesType ? CUSTOM_TYPE : request.imageType,
    ...(sendsImage && request.nodeImageConfig),
  }));
  const chosen = imageLeftToGke((name) => path("node_image_config", 0, name), declares);
  return [rollingUpdate(updateOf(work), "imageType", body, { unknownAfter: impliesType ? [type, ...chosen] : chosen })];
});

/** A config generated from state names the image that GKE chose. It must not take the pool back after an upgrade. */
function namesGkesChoice({ to, after }: Difference<Known<Imaged["node_image_config"]>, Imaged>): boolean {
  const type = after.owner.image_type;
  return !hasUnknown(type) && asText(type).toUpperCase() !== CUSTOM_TYPE && firstOf(to).image_project === GKE_IMAGES;
}

export const imageChanges: Pick<TableFor<typeof nodeConfig>, keyof Imaged> = {
  image_type: setImage,
  node_image_config: [
    when(
      `it is one of GKE's own, and the image type is not ${CUSTOM_TYPE}`,
      namesGkesChoice,
      advising(ignore, `GKE chooses the image. Remove node_image_config, or set image_type = "${CUSTOM_TYPE}".`),
    ),
    setImage,
  ],
};
