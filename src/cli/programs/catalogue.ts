export interface Platform {
  os: string;
  /** In Go's terms, as the makers name their files. */
  arch: string;
}

export interface Release {
  origin: string;
  folder: string;
  archive: string;
  /** A file of SHA-256 sums, beside the archive. */
  checksums: string;
  /** Where the archive's files belong in an installation. */
  into: string;
  /** The executable's name in the archive, if it needs renaming. */
  executable?: string;
  /** The archive wraps everything in one folder. */
  wrapped?: boolean;
}

export interface Program {
  version: string;
  /** Its place in an installation, as conda-forge lays it out. */
  executable(version: string, platform: Platform): string;
  /** Its name on PATH, where `NAME version` prints its version first. */
  command?: string;
  /** Absent if the makers publish no checksum for each version. */
  release?(version: string, platform: Platform): Release;
  /** Where people read how to install it. */
  homepage: string;
}

const hashicorp = (name: string, version: string, { os, arch }: Platform) => ({
  origin: "https://releases.hashicorp.com",
  folder: `${name}/${version}`,
  archive: `${name}_${version}_${os}_${arch}.zip`,
  checksums: `${name}_${version}_SHA256SUMS`,
});

const pulumiRelease: Program["release"] = (version, { os, arch }) => ({
  origin: "https://github.com",
  folder: `pulumi/pulumi/releases/download/v${version}`,
  archive: `pulumi-v${version}-${os}-${arch === "amd64" ? "x64" : arch}.tar.gz`,
  checksums: `pulumi-${version}-checksums.txt`,
  into: "bin",
  wrapped: true,
});

const incumbentFolder = (version: string, { os, arch }: Platform) =>
  `plugins/registry.terraform.io/hashicorp/google/${version}/${os}_${arch}`;

/** By their names on conda-forge. */
export const PROGRAMS = {
  opentofu: {
    version: "1.11.5",
    command: "tofu",
    executable: () => "bin/tofu",
    release: (version, { os, arch }) => ({
      origin: "https://github.com",
      folder: `opentofu/opentofu/releases/download/v${version}`,
      archive: `tofu_${version}_${os}_${arch}.zip`,
      checksums: `tofu_${version}_SHA256SUMS`,
      into: "bin",
    }),
    homepage: "https://opentofu.org/docs/intro/install/",
  },
  terraform: {
    version: "1.15.5",
    command: "terraform",
    executable: () => "bin/terraform",
    release: (version, platform) => ({ ...hashicorp("terraform", version, platform), into: "bin" }),
    homepage: "https://developer.hashicorp.com/terraform/install",
  },
  "terraform-provider-google": {
    version: "7.33.0",
    executable: (version, platform) => `${incumbentFolder(version, platform)}/terraform-provider-google_v${version}`,
    release: (version, platform) => ({
      ...hashicorp("terraform-provider-google", version, platform),
      into: incumbentFolder(version, platform),
      executable: `terraform-provider-google_v${version}_x5`,
    }),
    homepage: "https://github.com/hashicorp/terraform-provider-google",
  },
  "pulumi-core": {
    version: "3.125.0",
    command: "pulumi",
    executable: () => "bin/pulumi",
    release: pulumiRelease,
    homepage: "https://www.pulumi.com/docs/install/",
  },
  "pulumi-sdk-python": {
    version: "3.125.0",
    executable: () => "bin/pulumi-language-python",
    release: pulumiRelease,
    homepage: "https://www.pulumi.com/docs/install/",
  },
  "google-cloud-sdk": {
    version: "588.0.0",
    command: "gcloud",
    executable: () => "bin/gcloud",
    homepage: "https://cloud.google.com/sdk/docs/install",
  },
} satisfies Record<string, Program>;

export type ProgramName = keyof typeof PROGRAMS;

export const PLATFORM: Platform = { os: process.platform, arch: process.arch === "x64" ? "amd64" : process.arch };
/** As mirrors and archives spell it. */
export const PLATFORM_NAME = `${PLATFORM.os}_${PLATFORM.arch}`;
