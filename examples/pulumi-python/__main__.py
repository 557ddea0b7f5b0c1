import pulumi
from pulumi_steady import compute

config = pulumi.Config()
# `pulumi config set public true` adds an ephemeral IP to the running VM.
access_configs = [compute.InstanceNetworkInterfaceAccessConfigArgs()] if config.get_bool("public") else []

image = compute.get_image_output(project="debian-cloud", family="debian-12")
data = compute.Disk("data", size=20)

web = compute.Instance(
    "web",
    machine_type=config.get("machineType") or "e2-small",
    boot_disk=compute.InstanceBootDiskArgs(
        initialize_params=compute.InstanceBootDiskInitializeParamsArgs(image=image.self_link),
    ),
    attached_disks=[compute.InstanceAttachedDiskArgs(source=data.self_link)],
    network_interfaces=[compute.InstanceNetworkInterfaceArgs(network="default", access_configs=access_configs)],
    # The keys of a map are sent as they are written.
    labels={"cost_centre": "web"},
    allow_stopping_for_update=True,
    # A change that needs a restart or a replacement fails the preview.
    max_disruption="interrupt",
)

pulumi.export("name", web.name)
pulumi.export("ips", web.network_interfaces.apply(lambda nics: [each.nat_ip for each in nics[0].access_configs]))
