# A project of its own, so that cleaning up works even when the pull request does not parse.
name: ci
version: "1.0.0"
profile: shop
