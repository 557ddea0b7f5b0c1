import { blocks, keepLive, optional, text } from "../../core/declare/index.ts";
import { nameKind } from "../../google/place.ts";
import type { container, NodeConfig } from "../../google/types.ts";
import { anyCase } from "./kinds.ts";

type Image = container.Schema$CustomImageConfig;

/** The image type under which GKE runs the image that it is given. */
export const CUSTOM_TYPE = "CUSTOM_CONTAINERD";
/** Where GKE keeps the images that it chooses itself. */
export const GKE_IMAGES = "gke-node-images";

const kept = { unset: keepLive() };

export const imageFields = {
  image_type: optional(anyCase, "The node image, such as COS_CONTAINERD.", kept),
  node_image_config: optional(
    blocks({
      image: optional(nameKind, "The image's name.", kept),
      image_project: optional(text, "The project that holds it.", kept),
    }),
    `A custom image, for the type ${CUSTOM_TYPE}. At most one block. Default: GKE's image for the version.`,
    {
      ...kept,
      api: {
        read: ({ nodeImageConfig }: NodeConfig): Image[] => (nodeImageConfig ? [nodeImageConfig] : []),
        write(body: NodeConfig, images: Image[]) {
          body.nodeImageConfig = images[0];
        },
      },
    },
  ),
};
