name: tenants
runtime: nodejs
description: The project of the service's inline program. Waivers are set in this folder.
