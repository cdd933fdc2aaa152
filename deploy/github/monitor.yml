# Copy to .github/workflows/, and set SITE and UNROT_SOURCE.
# The history lives on a branch, since GitHub drops a cache that has not been used for a week.
name: Monitor links
on:
  schedule:
    - cron: "17 6 * * 1"
  workflow_dispatch:
permissions:
  contents: write
  issues: write
concurrency: unrot-monitor
env:
  SITE: https://example.com/
  UNROT_SOURCE: git+https://github.com/OWNER/unrot
jobs:
  monitor:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install "$UNROT_SOURCE"
      - name: Monitor
        shell: bash
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: |
          history="$RUNNER_TEMP/history"
          git worktree add --quiet --detach "$history"
          branch=$(git ls-remote --heads origin unrot-history)
          if [ -n "$branch" ]; then
            git -C "$history" fetch --quiet --depth 1 origin unrot-history
            git -C "$history" checkout --quiet FETCH_HEAD
          else
            git -C "$history" switch --quiet --orphan unrot-history
          fi
          code=0
          unrot monitor "$SITE" --db "$history/unrot.db" --github-issue "$GITHUB_REPOSITORY" \
            --output "markdown=$GITHUB_STEP_SUMMARY" || code=$?
          git -C "$history" add --force unrot.db
          git -C "$history" -c user.name=unrot -c user.email=unrot@localhost commit --quiet -m "Record a run"
          git -C "$history" push --quiet origin HEAD:refs/heads/unrot-history
          [ "$code" -le 1 ]
