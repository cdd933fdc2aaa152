"""Keeps the old addresses of a site alive: in its sources before a change, and on the live site after one."""
