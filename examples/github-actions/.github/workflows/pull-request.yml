# Builds what a pull request changes into schemas of its own, tests it, and drops them.
name: Pull request

on:
  pull_request:
    types: [opened, reopened, synchronize, closed]

permissions:
  contents: read

# The runs of one pull request share its schemas, so they take turns.
concurrency:
  group: pull-request-${{ github.event.pull_request.number }}

defaults:
  run:
    shell: bash

jobs:
  build:
    # A fork's pull request gets no secrets.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      # The number is all that is taken from the event: no title, branch name or other text.
      PULL_REQUEST_SCHEMA: pr_${{ github.event.pull_request.number }}
      DBT_PROFILES_DIR: ${{ github.workspace }}/ci
      PGHOST: ${{ vars.PGHOST }}
      PGPORT: ${{ vars.PGPORT }}
      PGDATABASE: ${{ vars.PGDATABASE }}
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 2  # the trial merge, whose first parent is the base branch
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"

      - name: Install drumlin
        env:
          DRUMLIN_PACKAGE: ${{ vars.DRUMLIN_PACKAGE }}
        run: python -m pip install "$DRUMLIN_PACKAGE"

      - name: Describe production
        if: github.event.action != 'closed'
        run: |
          git worktree add --quiet --detach "$RUNNER_TEMP/base" HEAD^1
          cd "$RUNNER_TEMP/base"
          drumlin deps --target prod
          drumlin parse --target prod --target-path "$RUNNER_TEMP/production"

      - name: Check that every change stays in the pull request's schemas
        if: github.event.action != 'closed'
        run: |
          drumlin deps
          drumlin ls --quiet --select state:modified+ --state "$RUNNER_TEMP/production" \
              --output json --output-keys unique_id resource_type database schema relation_name |
            python ci/check_schemas.py "$PGDATABASE" "$PULL_REQUEST_SCHEMA"

      - name: Build and test the changes
        if: github.event.action != 'closed'
        env:
          DBT_ENV_SECRET_PASSWORD: ${{ secrets.PULL_REQUESTS_PASSWORD }}
        run: |
          # What a lost runner left behind would be read in place of production's tables.
          drumlin run-operation drop_pull_request_schemas --project-dir ci
          drumlin build --select state:modified+ --defer --state "$RUNNER_TEMP/production"
          # Only a second run reaches `is_incremental()` branches and a snapshot's comparison.
          drumlin build --defer --state "$RUNNER_TEMP/production" --select \
            state:modified+,config.materialized:incremental state:modified+,resource_type:snapshot

      - name: Report how the data differs from production
        if: github.event.action != 'closed'
        env:
          DBT_ENV_SECRET_PASSWORD: ${{ secrets.PULL_REQUESTS_PASSWORD }}
        run: |
          # Exit code 1 means that the data differs, which is for the reviewer to judge.
          drumlin diff --select state:modified+ --defer --state "$RUNNER_TEMP/production" \
            --output markdown >> "$GITHUB_STEP_SUMMARY" || test $? -eq 1

      - name: Drop the pull request's schemas
        if: always()
        env:
          DBT_ENV_SECRET_PASSWORD: ${{ secrets.PULL_REQUESTS_PASSWORD }}
        run: drumlin run-operation drop_pull_request_schemas --project-dir ci
