# The .deb and the .rpm. .ci/dist runs nfpm where it has gathered these files.
name: vrb
version: ${VERSION}
release: "1"
arch: ${ARCH}
section: admin
priority: optional
maintainer: ${MAINTAINER}
license: Apache-2.0
description: |-
  CPU limits and placement that hold a stream pipeline's latency SLO
  vrb learns from latency what each worker needs, shows new CPU limits and
  placement as a diff, and applies them to containers, cgroups, systemd units
  or Kubernetes workloads.
rpm:
  buildhost: localhost # the machine's own name would differ from build to build
scripts:
  postinstall: ../packaging/after-install
  preremove: ../packaging/before-remove
  postremove: ../packaging/after-remove
contents:
  - { src: vrb, dst: /usr/bin/vrb }
  - { src: vrb.service, dst: /usr/lib/systemd/system/vrb.service }
  - { dst: /etc/vrb, type: dir, file_info: { mode: 0755 } }
  # With this link, a command run in /etc/vrb uses the service's state.
  - { src: /var/lib/vrb/vrb.db, dst: /etc/vrb/vrb.db, type: symlink }
  - { src: completions/vrb.bash, dst: /usr/share/bash-completion/completions/vrb }
  - { src: completions/vrb.fish, dst: /usr/share/fish/vendor_completions.d/vrb.fish }
  - { src: completions/_vrb, dst: /usr/share/zsh/vendor-completions/_vrb, packager: deb }
  - { src: completions/_vrb, dst: /usr/share/zsh/site-functions/_vrb, packager: rpm }
  - { src: man/*, dst: /usr/share/man/man1/ }
  - { dst: /usr/share/doc/vrb, type: dir, file_info: { mode: 0755 } }
  - { src: docs/*, dst: /usr/share/doc/vrb/ }
  - { src: THIRD_PARTY_LICENSES, dst: /usr/share/doc/vrb/THIRD_PARTY_LICENSES }
  - { src: LICENSE, dst: /usr/share/doc/vrb/copyright, packager: deb }
  - { src: LICENSE, dst: /usr/share/doc/vrb/LICENSE, type: license, packager: rpm }
